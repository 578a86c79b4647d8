"""Tables in files: finding them, reading them as people save them, and streaming large ones."""
