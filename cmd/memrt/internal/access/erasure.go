package access

type erasure interface{}
