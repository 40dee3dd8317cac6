"""The steps of the pipeline, one to a module. `models/pipeline.py` lists them in order."""
