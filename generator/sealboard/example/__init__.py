"""The board that `init --example` makes."""

from sealboard.example.populate import ABOUT, fill_board

__all__ = ["ABOUT", "fill_board"]
