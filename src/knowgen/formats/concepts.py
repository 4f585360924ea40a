"""The former names, until their users import the new ones."""

from knowgen.formats.concept_file import ConceptFile as Concept
from knowgen.formats.concept_file import read_concept

__all__ = ["Concept", "read_concept"]
