"""What `kubectl kafkalistener` does. It knows a listener only through the Kubernetes API."""
