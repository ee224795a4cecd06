package drift

import (
	"strings"
	"testing"
)

func TestARenamedTypeIsToldFromASibling(t *testing.T) {
	for want, pairs := range map[Likeness]string{
		Respelt: `order.refunded>order.refund order.refunded>orders.refunded order.refunded>OrderRefunded order.refunded>ORDER_REFUNDED
			order.refunded>order.refunded.v2 order.refunded.v1>order.refunded.v2 order.refunded>OrderRefundedEvent order.refunded>order.refunded.2
			order.refunded>refund.order order.refunded>order.refnuded order.refunded>order.refundd order.cancelled>order.canceled
			order.shipped>order.ship user.create>user.created user.login>user.log_in card.authorised>card.authorized reply.copied>replies.copy`,
		Qualified: `order.refunded>shop.order.refunded order.refunded>order.refund.completed order.refunded>order.refund_issued`,
		Unlike: `order.shipped>order.skipped order.created>order.updated order.placed>order.paid user.login>user.logout
			account.locked>account.unlocked user.locked>user.blocked user.activated>user.deactivated job.started>job.starting
			order.refunded>order.refund_failed order.refunded>order.refund.requested order.refunded>order.partially_refunded
			door.1.opened>door.2.opened order.refunded>offer.refunded list.subscribed>list.subscriber user.group.added>group.user.added
			agent.run.started>run.started created>order.created event>events job.run>job.run.completed`,
	} {
		for pair := range strings.FieldsSeq(pairs) {
			old, next, _ := strings.Cut(pair, ">")
			if got := ParseType(old).Becomes(ParseType(next)); got != want {
				t.Errorf("%s: got %d, want %d", pair, got, want)
			}
		}
	}
}
