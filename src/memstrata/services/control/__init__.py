"""What people do to their memories and projects: edit, move and erase."""
