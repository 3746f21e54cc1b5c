/* A wait, as in scheduler/{mod,switch,goroutine}.rs.
 *
 * Two goroutines on two threads each begin a wait, and are then claimed by two wakers at once, a
 * channel and a timer, perhaps before they have left their threads. Each must be resumed exactly
 * once, never on two threads, and no two threads may wait for each other. With -DFAULT a thread waits
 * for the next goroutine before it lets go of its own, and the check must fail.
 */

bool is_waiting[2], on_thread[2];
byte users[2], resumed[2];
chan runnable = [4] of { byte };

active [2] proctype thread() {
  byte own = _pid, next;
  atomic { on_thread[own] = true; users[own] = 1 };
  is_waiting[own] = true;
  runnable ? next;
  if
  :: next == own
  :: else ->
#ifdef FAULT
     !on_thread[next];
#endif
     if
     :: !on_thread[next] -> /* switch::to */
        on_thread[next] = true; users[next]++;
        users[own]--; on_thread[own] = false
     :: else -> /* dispatch::leave, then switch::resume */
        users[own]--; on_thread[own] = false;
        !on_thread[next];
        on_thread[next] = true; users[next]++
     fi
  fi;
  resumed[next]++;
  assert(users[next] == 1 && resumed[next] == 1)
}

active [4] proctype waker() {
  byte target = _pid % 2;
end_lost_the_claim:
  atomic { is_waiting[target] -> is_waiting[target] = false };
  runnable ! target
}
