// One process runs all the tests, so that they share one browser.

import "./tasks.js";
import "./pages.js";
import "./faults.js";
import "./serve.js";
import "./replay.js";
