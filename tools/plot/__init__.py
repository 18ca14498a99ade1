"""Draws what varbench has measured. The program holds a copy of this folder, and runs it."""
