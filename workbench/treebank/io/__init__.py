"""Files of trees and of raw text, in and out."""
