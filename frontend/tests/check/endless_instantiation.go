package p

func steady[T any](x T) { steady(x) }

func growing[T any](x T) { growing(&x) } // ERROR "instantiation cycle"
