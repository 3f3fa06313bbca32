"""Version 2: a refereed game. The seeds, the signed rules and the players' decisions fix every card."""
