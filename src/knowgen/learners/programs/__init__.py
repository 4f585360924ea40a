"""Learners that are other programs, which exchange files with knowgen."""
