// Debian's Qt is not instrumented, so ThreadSanitizer cannot see that it orders what it hands from
// one thread to another. The linker routes BackgroundTask's three hand-overs through here. Each
// task and each posted call is an edge of its own, so no other order is claimed.
#include <QThreadPool>
#include <functional>

// The symbols of QThreadPool::start(), QThreadPool::waitForDone() and the function behind
// QMetaObject::invokeMethod(), as thread_tests.cmake lists them.
#define START "_ZN11QThreadPool5startESt8functionIFvvEEi"
#define WAIT "_ZN11QThreadPool11waitForDoneEi"
#define INVOKE                                                                                     \
    "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTy" \
    "peEPv"

using Slot = QtPrivate::QSlotObjectBase;
using Task = std::function<void()>;

extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);

void realStart(QThreadPool* pool, Task task, int priority) asm("__real_" START);
void wrappedStart(QThreadPool* pool, Task task, int priority) asm("__wrap_" START);
bool realWait(QThreadPool* pool, int milliseconds) asm("__real_" WAIT);
bool wrappedWait(QThreadPool* pool, int milliseconds) asm("__wrap_" WAIT);
bool realInvoke(QObject* to, Slot* slot, Qt::ConnectionType type,
                void* result) asm("__real_" INVOKE);
bool wrappedInvoke(QObject* to, Slot* slot, Qt::ConnectionType type,
                   void* result) asm("__wrap_" INVOKE);

namespace {

class RelayedSlot : public Slot {
public:
    explicit RelayedSlot(Slot* slot) : Slot(relay), m_slot(slot) {}

private:
    static void relay(int operation, Slot* base, QObject* to, void** arguments, bool* /*equal*/) {
        __tsan_acquire(base);
        auto* self = static_cast<RelayedSlot*>(base);
        if (operation == Call) {
            self->m_slot->call(to, arguments);
        } else if (operation == Destroy) {
            self->m_slot->destroyIfLastRef();
            delete self;
        }
    }

    Slot* m_slot;
};

} // namespace

void wrappedStart(QThreadPool* pool, Task task, int priority) {
    auto* handed = new Task(std::move(task));
    __tsan_release(handed);
    const auto run = [pool, handed] {
        __tsan_acquire(handed);
        (*handed)();
        delete handed;
        __tsan_release(pool);
    };
    realStart(pool, run, priority);
}

bool wrappedWait(QThreadPool* pool, int milliseconds) {
    const bool done = realWait(pool, milliseconds);
    __tsan_acquire(pool);
    return done;
}

bool wrappedInvoke(QObject* to, Slot* slot, Qt::ConnectionType type, void* result) {
    Slot* relayed = new RelayedSlot(slot);
    __tsan_release(relayed);
    return realInvoke(to, relayed, type, result);
}
