"""Play in real time, for people: a window, a web page, RTMP and recordings."""
