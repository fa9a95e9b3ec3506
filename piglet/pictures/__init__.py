"""Still pictures of play: contact sheets and plots."""
