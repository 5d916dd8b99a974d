"""The steps of a pipeline as they run: on flat lists of payloads, without dispatch."""
