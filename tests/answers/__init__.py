"""Model-written answers to every exercise, one file for each lesson. `samples.py` reads them."""
