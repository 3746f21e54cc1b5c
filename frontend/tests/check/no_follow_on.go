// One fault is one error. What is named inside a broken expression still counts as used.
package p

import "errors"

type broken struct{ missing } // ERROR "undefined: missing"

func f(b broken) error {
	used, key := 1, 2
	x := nothing(used, errors.New, []int{key: 1}) // ERROR "undefined: nothing" "must be integer constant"
	y := x + 1
	y.field = b.promoted
	for _, v := range x {
		v++
	}
	var list []absent // ERROR "undefined: absent"
	list = append(list, 1)
	return b
}
