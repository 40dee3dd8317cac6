"""Raw text as users have it. `reading` gives the posts of any file."""
