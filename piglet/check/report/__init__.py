"""What a check reports, as data, as a page and as JUnit XML."""
