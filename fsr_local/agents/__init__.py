"""The Context Builder, the Report Writer and the loop that they share."""
