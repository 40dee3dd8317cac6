"""This package reads and writes files of trees and of raw text."""
