"""Breeding. `breeding`, `selection` and `networks` know no game; `run` breeds for a cartridge.

1. `scouting` has the explorer search and the model study her best run. That gives the opening, the
   fitness, and up to half of the training starts, so that a champion meets what she reached. The
   other starts are variations of the first moment of play.
2. In a generation, everyone plays one start with no backtracking. The best quarter play three more,
   and become the parents.
3. Three elites pass unchanged, and the other children are mutants, crosses and newcomers. The
   commonest mutation adds a rule that fires just before the leader's progress ended (`rules`). A
   child that acts like another on a sample of the leader's play is bred again.
4. The best four play every training start. The winner loses every part that makes no difference on
   those, and then plays the unseen starts, as the random brain does.
"""
