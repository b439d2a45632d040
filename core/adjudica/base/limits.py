"""Bounds on input, far above real use, past which a reader refuses at once."""

ROW_BYTES = 8 * 2**20
"""The size of one row of a table or one record of JSON Lines."""

WHOLE_FILE_MB = 512
"""The size of a text, JSON or XML file that is read whole, after any gzip. Tables stream."""

BLANK_CELLS = 2_000_000
"""The area of a sheet in which not even one cell in a hundred is filled."""

NESTING = 100
"""The depth of JSON values and XML elements."""

MENDED_CHARACTERS = 200_000
"""The length of a value with faulty syntax in a model's answer."""
MENDED_QUOTES = 500
"""The escaped quotes outside any string in such a value. Mending slows with their square."""

ARCHIVE_BYTES = 2 * 2**30
"""What one archive may expand to, archives inside it included."""

ARCHIVE_MEMBERS = 200_000

ARCHIVE_DEPTH = 4
"""How deep archives may be nested in archives."""

PAIRS_IN_PASSAGE = 1_000_000
"""How many disjoint pairs of spans a session may store for two annotators in one sentence."""

LINKS_IN_DOCUMENT = 30_000_000
"""The pairs of two sides' values with equal words, and nothing to tell them apart by."""

NAME_CHARACTERS = 60
"""The length of a judge's or supervisor's name."""

SERVED_JUDGES = 50
"""How many judges may be connected to one server at once. Each has one process."""

SERVED_SCREEN = 500, 200
"""The columns and rows of a browser's screen."""
