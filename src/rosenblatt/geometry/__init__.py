"""Whether a plane separates two classes, and by what margin."""
