/* The two rows above a level: the counters, and a message. */
#pragma once

void hud_load(void);
void hud_update(void);
void hud_announce(const char *message);
