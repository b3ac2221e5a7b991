"""What happens: values in, values out. Nothing here knows of the daemon or its libraries."""
