/* Everything in a level but terrain and the piglet: pickups, creatures, springs and flags. */
#pragma once

void things_forget(void); /* What was collected stays collected until this is called. */
void things_load(void);
void things_update(void); /* Also draws them. They stand still unless the game is in play. */
