"""The page on which a user checks and corrects the output of `extract`."""

from quoth.review.app import create_review_app
from quoth.review.file_writer import FileWriter
from quoth.review.session import ReviewSession

__all__ = ["FileWriter", "ReviewSession", "create_review_app"]
