"""`make demo`: a burst of records through a listener, counted by the receipts that its handler writes."""
