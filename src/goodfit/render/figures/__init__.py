"""Draws what judging has computed. Nothing here uses pyplot or changes Matplotlib's settings."""
