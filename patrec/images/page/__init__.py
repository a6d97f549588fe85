"""From a photo or a scan to the marks of its one line of writing.

sheet ─► zoom ─► contrast ─► ink ─► ruling ─► layout
"""
