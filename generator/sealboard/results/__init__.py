"""The public results of a board: standings, attempts and receipts. Reading them needs no key."""
