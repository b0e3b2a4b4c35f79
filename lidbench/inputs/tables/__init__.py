"""Find the table in the rows of a text file or worksheet, and account for every line.

A line is data, header, comment, title, subtotal, footer or blank. One that reads like data is never left out
or made the header without a question, unless it is labelled as a total or a mean.
"""
