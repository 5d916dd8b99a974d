"""The views: each turns a snapshot into parts, and knows nothing of HTML."""
