"""The papers' tables: declared, run and shown. Only `running` and the runners import torch."""
