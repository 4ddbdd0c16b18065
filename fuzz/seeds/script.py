# coding: utf-8
# /// script
# dependencies = ["a"] # b
# ///
if __name__:  # noqa
    print("# c", f"{1}")  # d
