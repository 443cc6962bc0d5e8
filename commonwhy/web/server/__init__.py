"""The server: its gate, its plain routes and the notebook's launcher."""
