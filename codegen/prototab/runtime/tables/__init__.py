"""What a table is: its columns, their types, and its rows."""
