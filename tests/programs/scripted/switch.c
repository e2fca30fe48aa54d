/* Open vSwitch's lists and maps, filled through its own headers. */
#include <stdlib.h>

#include "openvswitch/list.h"
#include "simap.h"

struct port {
    int number;
    struct ovs_list in_list;
    struct hmap_node in_map;
    const char *name;
};

struct port ports[] = {{1, .name = "eth0"}, {2, .name = "eth1"}, {3, .name = "br0"}};
struct ovs_list list = OVS_LIST_INITIALIZER(&list);
struct hmap map = HMAP_INITIALIZER(&map);
struct simap counters = SIMAP_INITIALIZER(&counters);
struct simap_node counts[] = {{.name = "sent", .data = 12}, {.name = "dropped", .data = 1}};

int main(void)
{
    for (size_t i = 0; i < 3; i++) {
        ovs_list_push_back(&list, &ports[i].in_list);
        hmap_insert_fast(&map, &ports[i].in_map, i);
    }
    for (size_t i = 0; i < 2; i++)
        hmap_insert_fast(&counters.map, &counts[i].node, i);
    abort();
}
