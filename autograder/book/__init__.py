"""The course as a static site: run the lessons, write them as Markdown, and typeset that."""
