from xml.etree import ElementTree

import pytest


@pytest.fixture
def shapes():
    """The elements of a picture that have a tag. Parsing also proves that it is valid XML."""

    def find(picture, tag):
        root = ElementTree.fromstring(picture.svg.encode())
        return list(root.iter("{http://www.w3.org/2000/svg}" + tag))

    return find


@pytest.fixture
def texts(shapes):
    return lambda picture: [one.text for one in shapes(picture, "text") if one.text]
