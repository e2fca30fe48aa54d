// nlohmann's JSON values, as locals of a frame that aborts.
#include <cstdlib>

#include <nlohmann/json.hpp>

using nlohmann::json;

void hold(json request)
{
    json nothing, yes = true, number = -3, real = 2.5, text = "words";
    json list = {1, "two", 3.25};
    nlohmann::ordered_json ordered = {{"z", 1}, {"a", 2}};
    abort();
}

int main()
{
    hold(json::parse(R"({"id": 7, "tags": ["a", "b"], "owner": {"name": "Ann", "boss": null}})"));
}
