"""Building the static site from a board and its public results. Nothing here sees a key.

`catalogue` and `splits` read the board into the objects that templates get. `pages` lists every
file of the site, `theme` renders the templates, and `build` and `output` write the result.
"""
