"""Offers the steps on a loop as actions, and puts their refusals into words."""
