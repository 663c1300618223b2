// Starts the page: the mind reader, or the duel that a friend's link names.
import { find } from "../dom.js";
import { connect } from "./connection.js";
import { duel, sit } from "./duel.js";
import { feedback } from "./feedback.js";
import { forecast } from "./forecast.js";
import { guess } from "./guess.js";
import { games, select, start } from "./stage.js";
import "./login.js";
import "./status.js";
import "./wire.js";

games.push(forecast, guess, feedback, duel);
for (const game of games) find(`[data-game="${game.name}"]`).addEventListener("click", () => select(game));

// Anybody can write a link, so it must not be able to add words to the command.
const query = new URLSearchParams(location.search);
const table = query.get("table")?.match(/^[\w.-]{1,64}$/)?.[0];
const moves = query.get("moves")?.match(/^\d{1,5}$/)?.[0];
if (table) sit(`NEW duel table=${table}${moves ? ` moves=${moves}` : ""} interactive`);
else start(query.has("duel") ? duel : forecast, null);
connect();
