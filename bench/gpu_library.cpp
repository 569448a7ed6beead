#include "gpu_library.hpp"

#include <cstdlib>
#include <stdexcept>

namespace {

void check(unisort_status status) {
    if (status != UNISORT_OK)
        throw std::runtime_error(unisort_last_error());
}

// Fills unisort_buffers or unisort_arrays with only what the case's operation names.
template <class Arguments, class Place>
Arguments arguments_for(const Case &c, Place keys_in, Place values_in,
                        const Outputs<Place> &outputs) {
    const auto [keys_out, payload_out, counts, run_count] = outputs;
    Arguments arguments{};
    arguments.size = sizeof arguments;
    arguments.keys_in = keys_in;
    arguments.keys_out = c.key_out_bytes() ? keys_out : Place{};
    if (c.operation == UNISORT_SORT_PAIRS) {
        arguments.values_in = values_in;
        arguments.values_out = payload_out;
    } else if (c.payload_size) {
        arguments.indices = payload_out;
    }
    arguments.counts = c.count_size ? counts : Place{};
    if (c.finds_runs())
        arguments.run_count = static_cast<decltype(arguments.run_count)>(run_count);
    return arguments;
}

// `place_of` is given each output's number and its place on the card.
template <class PlaceOf> auto map_outputs(const Card &card, const PlaceOf &place_of) {
    const Outputs<Card::Output> on_card = card.outputs();
    Outputs<decltype(place_of(0, on_card[0]))> places{};
    for (size_t i = 0; i < places.size(); i++)
        places[i] = place_of(i, on_card[i]);
    return places;
}

template <class Visit> void for_each_output(const Card &card, const Visit &visit) {
    size_t i = 0;
    for (const Card::Output &output : card.outputs())
        visit(i++, output);
}

uint64_t offset_bytes(const Card &card) {
    return card.host_offsets.size() * sizeof(uint64_t);
}

template <class Visit> void for_each_chunk(uint64_t bytes, const Visit &visit) {
    for (uint64_t done = 0; done < bytes; done += staging_bytes)
        visit(done, std::min(staging_bytes, bytes - done));
}

// The case's arrays in ordinary host memory, with every page touched.
struct HostArrays {
    explicit HostArrays(const Card &card)
        : keys_in(card.current.key_bytes()), values_in(card.current.value_bytes()),
          outputs(map_outputs(
              card, [](size_t, Card::Output output) { return std::vector<char>(output.bytes); })) {}

    std::vector<char> keys_in, values_in;
    Outputs<std::vector<char>> outputs;
};

void fetch(std::vector<char> &to, const CardMemory &from) {
    copy_bytes(to.data(), from.get(), to.size());
}

void send(const CardMemory &to, const std::vector<char> &from) {
    copy_bytes(to.get(), from.data(), from.size());
}

Stopwatch blocking_stopwatch(const Action &run) {
    return host_stopwatch(run, [] {});
}

} // namespace

// The variable is set before each use of the library, since other devices run in between.
const char *Library::device() const {
    static const bool always_portable = std::getenv("UNISORT_PORTABLE") != nullptr;
    if (name_ == "portable") {
        setenv("UNISORT_PORTABLE", "1", 1);
        return "opencl";
    }
    if (!always_portable)
        unsetenv("UNISORT_PORTABLE");
    return name_.c_str();
}

unisort_context *Library::context() {
    const char *name = device();
    if (!context_)
        check(unisort_context_create(name, &context_));
    return context_;
}

std::string Library::description() {
    unisort_device_info info{};
    info.size = sizeof info;
    check(unisort_context_device(context(), &info));
    return std::string(info.id) + " " + info.name;
}

unisort_buffer Library::reserve(Slot &slot, uint64_t bytes) {
    if (bytes > slot.capacity) {
        if (slot.capacity)
            unisort_buffer_free(context_, slot.buffer);
        slot = {};
        check(unisort_buffer_alloc(context_, bytes, &slot.buffer));
        slot.capacity = bytes;
    }
    return bytes ? slot.buffer : unisort_buffer{};
}

unisort_buffer Library::copy_in(Slot &slot, const void *from, uint64_t bytes) {
    const unisort_buffer to = reserve(slot, bytes);
    for_each_chunk(bytes, [&](uint64_t at, uint64_t size) {
        copy_bytes(staging(), static_cast<const char *>(from) + at, size);
        check(
            unisort_buffer_write(context_, {to.memory, to.offset + at}, staging(), size, nullptr));
    });
    return to;
}

void Library::copy_out(void *to, unisort_buffer from, uint64_t bytes) {
    for_each_chunk(bytes, [&](uint64_t at, uint64_t size) {
        check(unisort_buffer_read(context_, staging(), {from.memory, from.offset + at}, size,
                                  nullptr));
        copy_bytes(static_cast<char *>(to) + at, staging(), size);
    });
}

double Library::time_on_cuda(Card &card, const unisort_plan *plan, const Method &method) {
    auto buffers = arguments_for<unisort_buffers, unisort_buffer>(
        card.current, {card.keys_in.get(), 0}, {card.payload_in.get(), 0},
        map_outputs(card, [](size_t, Card::Output output) {
            return unisort_buffer{output.memory, 0};
        }));
    if (card.current.ragged)
        buffers.offsets = {card.offsets.get(), 0};
    buffers.workspace_bytes = unisort_plan_workspace_bytes(plan);
    if (buffers.workspace_bytes)
        buffers.workspace = {card.scratch.reserve(buffers.workspace_bytes), 0};
    return method(card_stopwatch([&] { check(unisort_plan_run(plan, &buffers, nullptr)); }));
}

double Library::time_on_opencl(Card &card, const unisort_plan *plan, const Method &method) {
    const Case &c = card.current;
    auto buffers =
        arguments_for<unisort_buffers>(c, copy_in(keys_in_, card.keys_in.get(), c.key_bytes()),
                                       copy_in(values_in_, card.payload_in.get(), c.value_bytes()),
                                       map_outputs(card, [&](size_t i, Card::Output output) {
                                           return reserve(outputs_[i], output.bytes);
                                       }));
    buffers.offsets = copy_in(offsets_, card.offsets.get(), offset_bytes(card));
    buffers.workspace_bytes = unisort_plan_workspace_bytes(plan);
    buffers.workspace = reserve(workspace_, buffers.workspace_bytes);

    const double ms =
        method(host_stopwatch([&] { check(unisort_plan_run(plan, &buffers, nullptr)); },
                              [&] { check(unisort_wait(context_, nullptr)); }));
    for_each_output(card, [&](size_t i, Card::Output output) {
        copy_out(output.memory, outputs_[i].buffer, output.bytes);
    });
    return ms;
}

double Library::time_on_host(Card &card, const Method &method) {
    HostArrays host(card);
    fetch(host.keys_in, card.keys_in);
    fetch(host.values_in, card.payload_in);
    const unisort_problem problem = card.current.problem();
    auto arrays = arguments_for<unisort_arrays, void *>(
        card.current, host.keys_in.data(), host.values_in.data(),
        map_outputs(card,
                    [&](size_t i, Card::Output) -> void * { return host.outputs[i].data(); }));
    if (card.current.ragged)
        arrays.offsets = card.host_offsets.data();

    const char *name = device();
    const double ms =
        method(blocking_stopwatch([&] { check(unisort_run_host(&problem, &arrays, name)); }));
    for_each_output(card, [&](size_t i, Card::Output output) {
        copy_bytes(output.memory, host.outputs[i].data(), output.bytes);
    });
    return ms;
}

Measurement Library::measure(Card &card, const Method &method) {
    card.spoil_outputs();
    if (card.current.on_host)
        return {time_on_host(card, method), 0, ""};

    const unisort_problem problem = card.current.problem();
    unisort_plan *plan = nullptr;
    check(unisort_plan_create(context(), &problem, &plan));
    const std::unique_ptr<unisort_plan, void (*)(unisort_plan *)> owner(plan, unisort_plan_destroy);
    const bool on_cuda = description().rfind("cuda", 0) == 0;
    return {on_cuda ? time_on_cuda(card, plan, method) : time_on_opencl(card, plan, method),
            card.current.traffic() + offset_bytes(card) + unisort_plan_workspace_bytes(plan),
            unisort_plan_describe(plan)};
}

Peer time_bare_copies(Card &card) {
    HostArrays host(card);
    card.scratch.reserve(std::max(host.keys_in.size(), host.values_in.size()));
    const double ms = median_ms(blocking_stopwatch([&] {
        // Into the scratch, so that the inputs on the card stay as they are.
        send(card.scratch, host.keys_in);
        send(card.scratch, host.values_in);
        for_each_output(card, [&](size_t i, Card::Output output) {
            copy_bytes(host.outputs[i].data(), output.memory, output.bytes);
        });
    }));
    return {"copies", ms, 0, ""};
}

double time_page_locked_copies(Card &card) {
    const Case &c = card.current;
    void *on_card = card.scratch.reserve(staging_bytes);
    return median_ms(blocking_stopwatch([&] {
        for_each_chunk(c.key_bytes() + c.value_bytes(),
                       [&](uint64_t, uint64_t size) { copy_bytes(on_card, staging(), size); });
        for_each_chunk(c.key_out_bytes() + c.payload_bytes() + c.count_bytes(),
                       [&](uint64_t, uint64_t size) { copy_bytes(staging(), on_card, size); });
    }));
}
