"""Where the show goes: a web page, a window, an RTMP server or a recording."""
