"""`stepseal report`: the project's status as one HTML file, and as a short Markdown summary.

`findings` gathers the facts once, and `page` and `markdown` lay them out. The page is built with
`markup`, which escapes all text, and takes its pictures from `thumbnails` and `plot`.
`tiers` and `receipts` are two of its sections.
"""
