"""Builders of the cases that several tests share."""
