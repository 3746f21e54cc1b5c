// One process runs all the tests, so that they share one browser.

import "./tasks.js";
import "./pages.js";
import "./faults.js";
import "./truth.js";
import "./packages.js";
import "./course.js";
import "./runs.js";
import "./serve.js";
import "./playground.js";
import "./replay.js";
