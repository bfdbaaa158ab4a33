"""The four plugin types, and how plugins are found."""
