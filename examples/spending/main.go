// The spending plugin follows the changes to a table of orders, and keeps what each customer has spent.
//
// It imports only the SDK.
package main

import "github.com/memrt/memrt/sdk"

type order struct {
	Customer string `json:"customer"`
	Cents    int64  `json:"cents"`
}

type spent struct {
	Orders int64 `json:"orders"`
	Cents  int64 `json:"cents"`
}

type customer struct {
	Name string `json:"customer"`
}

func init() {
	p := sdk.New("spending", "1.0.0")
	orders := sdk.NewTable[order](p, "orders")
	customers := sdk.NewTable[spent](p, "customers")

	count := func(o order, sign int64) {
		sum, _ := customers.Get(o.Customer)
		sum = spent{Orders: sum.Orders + sign, Cents: sum.Cents + sign*o.Cents}
		if sum.Orders == 0 {
			customers.Delete(o.Customer)
		} else {
			customers.Put(o.Customer, sum)
		}
	}
	// A delete may carry only the row's key, so the plugin keeps what each order counted for.
	remove := func(e sdk.Event, _ struct{}) error {
		if old, found := orders.Get(e.EntityID); found {
			count(old, -1)
			orders.Delete(e.EntityID)
		}
		return nil
	}
	put := func(e sdk.Event, o order) error {
		if old, found := orders.Get(e.EntityID); found {
			count(old, -1)
		}
		count(o, +1)
		orders.Put(e.EntityID, o)
		return nil
	}
	sdk.On(p, "orders.created", put)
	sdk.On(p, "orders.updated", put)
	sdk.On(p, "orders.deleted", remove)

	sdk.Query(p, "spent", func(c customer) (spent, error) {
		sum, _ := customers.Get(c.Name)
		return sum, nil
	}, sdk.Example(customer{Name: "ana"}))
	sdk.Export(p)
}

func main() {}
