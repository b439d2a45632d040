"""Shorthands for reading a test's files with the usual options."""

from adjudica.base.progress import silent
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE
from adjudica.io.spans.reading import load_spans


def file_at(path, **options):
    return File.at(path, ReadOptions(**options))


def read_spans(annotators, exports, options):
    return load_spans({**annotators, EVERYONE: exports}, options, silent)
