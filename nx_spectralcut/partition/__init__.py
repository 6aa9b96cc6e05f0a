"""The methods that find and improve partitions."""
